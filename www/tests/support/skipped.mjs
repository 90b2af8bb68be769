/** A reporter for `node --test`: a line for each file, suite or test that was skipped, with the reason. */

export default async function* skipped(events) {
  for await (const { type, data } of events) {
    if (type === 'test:pass' && data.skip) yield `"${data.name}", which ${data.skip}\n`;
  }
}
