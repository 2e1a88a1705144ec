/** @file A tree as the user gave it: its text or bytes, and the options to read them with. */

/**
 * What was typed, pasted or opened. It has neither text nor data if a reload could not keep it.
 * @typedef {object} Content
 * @property {string} [text]
 * @property {string} [data] In base64, the bytes of a file that has not been edited.
 * @property {string} [file] The name of the file that it came from.
 * @property {boolean} [isLinked] Whether it came from a link, or is a version of what did.
 * @property {{fragment: string, message: string}} [damage] The link that should have held it.
 *
 * @typedef {Record<string, string>} Options Those that are set, by their fields in `ParseOptions`.
 * @typedef {{content: Content, options: Options, found?: Options}} Source `found` has a link's
 *   options that nobody chose. They hold for this very source, and go with any change to it.
 */

/** @type {Record<string, string>} A byte-order mark wins over the chosen encoding. */
const MARKS = { "255,254": "utf-16le", "254,255": "utf-16be", "239,187": "utf-8" };

/** With line ends as a text box has them. */
export const plain = (/** @type {string} */ text) => text.replace(/\r\n?/g, "\n");

/**
 * The text to show. The service reads a file's bytes by itself.
 * @param {Content} content
 * @param {string | undefined} encoding
 * @param fatal Whether a file that is not in this encoding has no text, rather than one with gaps.
 */
export function textOf({ text, data }, encoding, fatal = true) {
  if (data === undefined) return text;
  try {
    const bytes = Uint8Array.fromBase64(data);
    const decoder = new TextDecoder(MARKS[String(bytes.slice(0, 2))] ?? encoding, { fatal });
    return plain(decoder.decode(bytes));
  } catch {
    return undefined;
  }
}

export const isLost = (/** @type {Content} */ { text, data }) => (text ?? data) === undefined;

/** @type {(a: Source | undefined, b: Source | undefined) => boolean} */
export const isSameSource = (a, b) =>
  a?.content.text === b?.content.text &&
  a?.content.data === b?.content.data &&
  a?.content.damage?.fragment === b?.content.damage?.fragment &&
  Object.keys({ ...a?.options, ...b?.options }).every((it) => a?.options[it] === b?.options[it]);

/**
 * Options belong to their tree, and go when another takes its place. An encoding belongs to its
 * bytes alone. Options that were set over an empty box are for the tree to come.
 * @type {(old: {source: Source, draft?: Source}, content: Content) => Source}
 */
export function replacement({ source, draft = source }, content) {
  const isAwaited = draft.content.text?.trim() === "" && Object.keys(draft.options).length > 0;
  const earlier = [draft, source].find((it) => isVersionOf(it, content));
  const options = { ...(isAwaited ? draft : earlier)?.options };
  const isSameFile = content.data && content.data === earlier?.content.data;
  if (!isAwaited && !isSameFile) delete options.encoding;
  return { content: { ...content, isLinked: earlier?.content.isLinked }, options };
}

/**
 * Whether it has the same file name or header, or the same text with other spaces or fewer lines.
 * @type {(source: Source, content: Content) => boolean}
 */
function isVersionOf(source, content) {
  if (content.file !== undefined && content.file === source.content.file) return true;
  const [old, text] = [source.content, content].map((it) => textOf(it, source.options.encoding));
  if (!old || !text) return false;
  const header = (/** @type {string} */ text) => /^\s*("?\p{L}.*)/u.exec(text)?.[1]?.trim();
  if (header(text) !== undefined && header(text) === header(old)) return true;
  const [known, lines] = [new Set(old.split("\n")), text.trimEnd().split("\n")];
  const isPart = old.startsWith(`${lines[0]}\n`) && lines.every((line) => known.has(line));
  return isPart || text.replace(/\s+/g, "") === old.replace(/\s+/g, "");
}
