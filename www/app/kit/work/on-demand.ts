/** Awaits an `import()`. A failure gets the code for which `failed` has words. `subject` is what the module is for. */
export const onDemand = <Module>(importing: Promise<Module>, subject: string): Promise<Module> =>
  importing.catch((cause: unknown) => {
    const error = new Error(`The module for ${subject} did not load.`, { cause });
    throw Object.assign(error, { code: 'readers-not-loaded' });
  });
