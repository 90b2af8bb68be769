/** Hands a file to the browser's downloads. */
export function save(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(content instanceof Blob ? content : new Blob([content]));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
