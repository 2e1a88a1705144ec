/** @file What the service has said about a setup. No answer is given out for any other setup. */

/** @import { Position } from "./position.js" */
/** @import { Reading } from "./reading.js" */
/** @import { Review } from "./review.js" */
/** @import { Id } from "./service.js" */
/** @import { Setup } from "./setup.js" */
import { Board } from "./board.js";
import { analyze } from "./position.js";
import { read, readAsBefore } from "./reading.js";
import { isReviewed, pageOf, review } from "./review.js";
import { Refusal } from "./service.js";
import { isLost } from "./source.js";

/**
 * Each part is absent until its answer has come.
 * @typedef {object} Answers
 * @property {Reading} [former] The tree that an old link was made on, for the setup to take in.
 * @property {Reading} [reading] The tree as it is read now, while the setup has yet to take it in.
 * @property {Board} [board]
 * @property {Position} [game] After the last move.
 * @property {Position} [position] The one to show: the game's, or the one before the viewed move.
 * @property {Position} [unopened] The empty board, where Blue is to answer the engine's opening.
 * @property {Error} [error] Why there is no position.
 * @property {Review} [review]
 * @property {Error} [reviewError]
 * @property {boolean} isWaiting
 */

/** @template Answer @typedef {{answer?: Answer, error?: Error, isWaiting: boolean}} Outcome */

/** @type {Outcome<never>} */
const UNASKED = { isWaiting: false };

export class Analysis {
  #questions;
  /** @type {Board | undefined} */
  #board;

  /** @param {() => void} onAnswer */
  constructor(onAnswer) {
    this.#questions = {
      reading: new Question(read, onAnswer),
      former: new Question(readAsBefore, onAnswer),
      game: new Question(analyze, onAnswer),
      past: new Question(lookBack, onAnswer),
      review: new Question(review, onAnswer),
      preview: new Question(lookAhead, onAnswer),
    };
  }

  /**
   * Asks for whatever is missing, and returns what there is.
   * @param {Setup} setup
   * @returns {Answers}
   */
  of(setup) {
    const { source, draft, work, change, edits, moves, viewed, side } = setup;
    const ask = this.#questions;
    if (draft || isLost(source.content)) return { isWaiting: false };
    const read = ask.reading.about(source, source.found);
    if (needsFormer(setup, read)) {
      const { answer, error, isWaiting } = ask.former.about(source, read.error);
      if (!(error instanceof Refusal)) return { former: answer, error, isWaiting };
    }
    if (!read.answer) return { error: read.error, isWaiting: read.isWaiting };
    if (change || !work || work.former) return { reading: read.answer, isWaiting: true };
    if (this.#board?.reading !== read.answer || this.#board.edits !== edits) {
      this.#board = new Board(read.answer, edits);
    }
    const board = this.#board;

    const played = ask.game.about(board, moves ?? read.answer.moves);
    const game = played.answer;
    if (!game) return { board, error: played.error, isWaiting: played.isWaiting };

    const shown = viewed === undefined ? played : ask.past.about(game, viewed);
    const isReply = side === "2" && game.history.length === 1 && board.isDrawn;
    const unopened = isReply && viewed === undefined ? ask.past.about(game, 0) : UNASKED;
    const page = pageOf(game, viewed);
    const reviewed = isReviewed(setup, game) ? ask.review.about(game, page) : UNASKED;
    return {
      board,
      game,
      position: shown.answer,
      unopened: unopened.answer,
      error: shown.error,
      review: reviewed.answer,
      reviewError: reviewed.error,
      isWaiting: [shown, unopened, reviewed].some((it) => it.isWaiting),
    };
  }

  /**
   * The position that a node would lead to, if it is a legal move in a drawing.
   * @param {Position | undefined} position
   * @param {Id | undefined} id
   */
  after(position, id) {
    const { preview } = this.#questions;
    if (id && position?.board.isDrawn && position.moves.has(id)) return preview.about(position, id);
    preview.retry();
    return UNASKED;
  }

  /** Forgets the calls that failed, so that they are made again. Only the user's actions do this. */
  retry() {
    for (const question of Object.values(this.#questions)) question.retry();
  }
}

/**
 * Whether a link was made on another reading of its text than today's. Its moves are by the ids of
 * that reading. Its `weights` list every node, so only that reading shows which were set by hand.
 * @type {(setup: Setup, read: Outcome<Reading>) => boolean}
 */
function needsFormer({ source, work, change, edits }, { answer, error }) {
  if (!source.content.isLinked || work) return false;
  if (error instanceof Refusal) return change !== "text";
  return edits.points !== undefined && answer?.options.rolled_up === "yes";
}

/** @type {(game: Position, turn: number, signal: AbortSignal) => Promise<Position>} */
const lookBack = ({ board, history }, turn, signal) =>
  analyze(board, history.slice(0, turn), signal);

/** @type {(position: Position, id: Id, signal: AbortSignal) => Promise<Position>} */
const lookAhead = ({ board, history }, id, signal) => analyze(board, [...history, id], signal, 0);

/**
 * One kind of call. It keeps its latest answer, and cancels a call when another replaces it.
 * @template Subject, Detail, Answer
 */
class Question {
  /** @type {{subject: Subject, detail: Detail, call: AbortController} & Outcome<Answer> | undefined} */
  #latest;
  #ask;
  #onAnswer;

  /**
   * @param {(subject: Subject, detail: Detail, signal: AbortSignal) => Promise<Answer>} ask
   * @param {() => void} onAnswer
   */
  constructor(ask, onAnswer) {
    this.#ask = ask;
    this.#onAnswer = onAnswer;
  }

  /**
   * @param {Subject} subject
   * @param {Detail} detail
   * @returns {Outcome<Answer>}
   */
  about(subject, detail) {
    if (this.#latest?.subject === subject && this.#latest.detail === detail) return this.#latest;
    this.#latest?.call.abort();
    const asked = { subject, detail, call: new AbortController(), isWaiting: true };
    /** @param {{answer?: Answer, error?: Error}} outcome */
    const settle = (outcome) => {
      if (this.#latest !== asked) return;
      this.#latest = { ...asked, ...outcome, isWaiting: false };
      this.#onAnswer();
    };
    this.#latest = asked;
    this.#ask(subject, detail, asked.call.signal).then(
      (answer) => settle({ answer }),
      (error) => settle({ error }),
    );
    return this.#latest;
  }

  retry() {
    const error = this.#latest?.error;
    if (error && !(error instanceof Refusal)) this.#latest = undefined;
  }
}
