import type { Position } from '../../kit/map/position';
import { isLink, positionInLink } from './map-links';

/** Such as Japan's 100-0001, Poland's 00-950 and Sweden's 114 55. */
const POSTCODE = /^(\d{2,5}-\d{3,4}|\d{3} \d\d)$/;

/**
 * Reads a pasted position: decimal degrees, degrees and minutes, or degrees, minutes and seconds, with signs or with
 * compass letters before or after. Latitude comes first unless letters, or a first number beyond 90, say otherwise.
 * Returns null for text that is not coordinates, and throws for coordinates that are not on the earth, and links
 * without any.
 */
export function parseCoordinates(input: string): Position | null {
  if (POSTCODE.test(input.trim())) return null;
  const halves = isLink(input) ? positionInLink(input).map((number) => [number]) : split(input);
  if (!halves) return null;
  const [first, second] = halves.map(readAngle);
  if (!first || !second) return null;
  const swapped = first.axis ? first.axis === 'lng' : second.axis ? second.axis === 'lat' : Math.abs(first.value) > 90;
  const [lat, lng] = swapped ? [second.value, first.value] : [first.value, second.value];
  if ((first.axis && first.axis === second.axis) || !(Math.abs(lat) <= 90 && Math.abs(lng) <= 180)) {
    throw new RangeError('That is not on the earth: give a latitude within ±90°, then a longitude within ±180°.');
  }
  return { lng, lat };
}

/** The numbers and letters of each of the two angles. */
function split(input: string): string[][] | null {
  let text = input.toUpperCase().replaceAll(/[\p{Dash_Punctuation}−]/gu, '-');
  // A sign may stand apart from its number. Beside compass letters, such a dash only separates the two angles.
  if (!/(?<![A-Z])[NSEW](?![A-Z])/.test(text)) text = text.replaceAll(/([+-])\s+(?=\d)/g, '$1');
  // A label says what a compass letter would; the sign stays with the number.
  text = text.replace(/\bLAT(ITUDE)?\b\s*[:=]?/, 'N').replace(/\bLO?NG?(ITUDE)?\b\s*[:=]?/, 'E');
  // With no point anywhere, two commas between digits are decimal commas.
  if (!text.includes('.') && (text.match(/\d,\d/g)?.length ?? 0) >= 2) text = text.replaceAll(/(\d),(\d+)/g, '$1.$2');
  if (/[^\dNSEW\s.,;:/()[\]°º˚'"′″’”+-]/.test(text)) return null;
  const words = text.match(/[+-]?\d+(?:\.\d+)?|[NSEW]/g) ?? [];
  const letters = words.flatMap((word, index) => (/[NSEW]/.test(word) ? index : []));
  if (letters.length === 0 ? words.length % 2 : letters.length !== 2) return null;
  const middle = letters.length === 0 ? words.length / 2 : letters[0] === 0 ? letters[1] : letters[0]! + 1;
  return [words.slice(0, middle), words.slice(middle)];
}

function readAngle(words: string[]): { value: number; axis?: 'lat' | 'lng' } | null {
  const letter = words.find((word) => /[NSEW]/.test(word));
  const numbers = words.filter((word) => word !== letter);
  if (numbers.length < 1 || numbers.length > 3) return null;
  const [degrees = 0, minutes = 0, seconds = 0] = numbers.map((word) => Math.abs(Number(word)));
  const size = minutes < 60 && seconds < 60 ? degrees + minutes / 60 + seconds / 3600 : NaN;
  const negative = numbers[0]!.startsWith('-') || letter === 'S' || letter === 'W';
  return { value: negative ? -size : size, axis: letter ? ('NS'.includes(letter) ? 'lat' : 'lng') : undefined };
}
