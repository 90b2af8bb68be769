/** The position in a link to a map. */

const NUMBER = String.raw`(-?\d+(?:\.\d+)?)`;
const PAIR = String.raw`${NUMBER}[\s+]*,[\s+]*${NUMBER}`;

/** Each finds a latitude and then a longitude. A link often has both a place and a view, so places come first. */
const PATTERNS = [
  // Google Maps. Places that were looked at earlier stay in the link, ahead of the chosen one.
  String.raw`^.*!8m2!3d${NUMBER}!4d${NUMBER}`,
  String.raw`^.*!3d${NUMBER}!4d${NUMBER}`,
  String.raw`/(?:place|search)/${PAIR}`,
  // OpenStreetMap, in either order.
  String.raw`^(?=.*[?&]mlat=${NUMBER})(?=.*[?&]mlon=${NUMBER})`,
  // Ours, and Bing's.
  String.raw`[#&]pin=${NUMBER}/${NUMBER}`,
  String.raw`[?&]sp=point\.${NUMBER}_${NUMBER}`,
  // Google's and Apple's parameters, and those of geo URIs on Android.
  String.raw`[?&](?:q|query|coordinate|marker|destination|daddr)=(?:loc:)?${PAIR}`,
  String.raw`^geo:${PAIR}`,
  // The middle of the view.
  String.raw`(?:@|[?&](?:ll|center)=)${PAIR}`,
  String.raw`(?:map=|#)[\d.]+/${NUMBER}/${NUMBER}`,
  String.raw`[?&]cp=${NUMBER}~${NUMBER}`,
  String.raw`^(?=.*[?&]lat=${NUMBER})(?=.*[?&](?:lon|lng)=${NUMBER})`,
].map((pattern) => new RegExp(pattern, 'i'));

/** Without a scheme, a short ending in small letters or a query tells a host from a name such as St.Anton/Arlberg. */
export const isLink = (text: string) =>
  /^\s*(?:geo:|@-?\d|#?map=)|https?:\/\/|www\.|[a-z]\.[a-z]{2,}\/.*[?#@=]/i.test(text) || /\w\.[a-z]{2,3}\//.test(text);

/** The texts of the latitude and the longitude. Throws if there are none, so that no link goes to a search service. */
export function positionInLink(link: string): string[] {
  const text = link.trim().replaceAll(/%[2-7][\da-f]/gi, decodeURIComponent);
  for (const pattern of PATTERNS) {
    const found = pattern.exec(text);
    if (found) return found.slice(1);
  }
  throw new RangeError('This link holds no coordinates. Open it, and paste the address that it leads to.');
}
