export const isFinger = () => matchMedia('(pointer: coarse)').matches;

/** The pixels by which a click or a tap may miss what it is meant for. */
export const clickTolerance = () => (isFinger() ? 12 : 3);
