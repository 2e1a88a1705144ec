/** @file Numbers as people read and type them. A point is 10 to the minus `decimals` of a unit. */

/** @typedef {string | number | bigint} Integer */

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {Integer} points */
export function exact(points, decimals = 0) {
  const unit = 10n ** BigInt(decimals);
  const whole = (BigInt(points) / unit).toLocaleString("en");
  return decimals ? `${whole}.${String(BigInt(points) % unit).padStart(decimals, "0")}` : whole;
}

/**
 * A number that fits under a node.
 * @param {Integer} points
 */
export function brief(points, decimals = 0) {
  const digits = exact(points, decimals).replace(/,|\.0*$|(?<=\.\d+)0+$/g, "");
  if (digits.length <= 5) return digits;
  return Number(digits) < 1e15 ? compact.format(Number(digits)) : Number(digits).toExponential(1);
}

/**
 * Such as "1 node" or "2.5 points".
 * @param {Integer} amount
 * @param {string} unit
 */
export function count(amount, unit, decimals = 0) {
  const number = exact(amount, decimals);
  return `${number} ${unit}${number === "1" ? "" : "s"}`;
}

/**
 * A weight as typed, such as "1,250.50", in its shortest form: "1250.5".
 * @param {string} text
 */
export function toAmount(text) {
  const match = /^(\d+|[1-9]\d{0,2}(?:,\d{3})+|(?=\.\d))(?:\.(\d*?)0*)?$/.exec(text.trim());
  const [, units = "", fraction] = match ?? [];
  return match && BigInt(units.replaceAll(",", "")) + (fraction ? `.${fraction}` : "");
}

/** @param {bigint} number */
export function fitsInt64(number) {
  return BigInt.asIntN(64, number) === number;
}
