const USUAL_SIDE = 512;
const LONGEST_SIGNED_SIDE = 1920;

/**
 * What the stream at a URL will take.
 * @param {URL} url
 */
export function termsOf({pathname, searchParams: query}) {
  const isSigned = query.has('signature');
  const hasOwnScene = /\/v1\/assets\/\w+\/stream$/.test(pathname);
  const allowsReview = !isSigned || query.get('allow') === 'review';
  const sides = ['width', 'height'].map((name) => Number(query.get(name) ?? query.get('size')));
  const signedSide = sides.some(Boolean) ? Math.max(...sides.map((side) => side || USUAL_SIDE)) : LONGEST_SIGNED_SIDE;
  return {
    hasOwnScene,
    allowsReview,
    /**
     * Whether one of `time`, `animation` and `background` may be set. Only a guest may change what was signed.
     * @param {string} name
     */
    leavesOpen: (name) => allowsReview || !query.has(name),
    /**
     * The server would scale a larger picture down, and picks are in the pixels that it draws.
     * @type {(size: Size) => Size}
     */
    capped({width, height}) {
      const share = isSigned ? Math.min(signedSide / Math.max(width, height), 1) : 1;
      return {width: Math.max(Math.round(width * share), 1), height: Math.max(Math.round(height * share), 1)};
    },
  };
}
