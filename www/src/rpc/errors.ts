/** Errors between threads. Cloning an error would drop its own members, such as `code`. */

import { asError } from '../core/errors.js';

export interface PackedError {
  name: string;
  message: string;
  members: object;
  cause?: PackedError;
}

export function packError(thrown: unknown): PackedError {
  const error = asError(thrown);
  const { name, message, cause } = error;
  return { name, message, members: { ...error }, ...(cause !== undefined && { cause: packError(cause) }) };
}

export function unpackError({ name, message, members, cause }: PackedError): Error {
  const Kind = [RangeError, TypeError].find((kind) => kind.name === name) ?? Error;
  const error = new Kind(message, cause && { cause: unpackError(cause) });
  return Object.assign(error, members, name !== error.name && { name });
}
