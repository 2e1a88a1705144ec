/** @file What the service has said about a setup. No answer is given out for any other setup. */

/** @import { Position } from "./position.js" */
/** @import { Review } from "./review.js" */
/** @import { Id } from "./service.js" */
/** @import { Setup } from "./setup.js" */
import { Board } from "./board.js";
import { analyze } from "./position.js";
import { read } from "./reading.js";
import { pageOf, review } from "./review.js";
import { Refusal } from "./service.js";
import { isLost } from "./setup.js";

/**
 * Each part is absent until its answer has come.
 * @typedef {object} Answers
 * @property {Board} [board]
 * @property {Position} [game] After the last move.
 * @property {Position} [position] The one to show: the game's, or the one before the viewed move.
 * @property {Error} [error] Why there is no position.
 * @property {Review} [review]
 * @property {Error} [reviewError]
 * @property {boolean} isWaiting
 */

/**
 * Whether the last position stays, dimmed, because the next of the same tree is on its way.
 * @type {(answers: Answers, drawn: Position | undefined) => boolean}
 */
export const lingers = ({ board, position, error }, drawn) =>
  !position && !error && board !== undefined && board.reading === drawn?.board.reading;

export class Analysis {
  #reading;
  #game;
  #past;
  #review;
  #preview;
  /** @type {Board | undefined} */
  #board;

  /** @param {() => void} onAnswer */
  constructor(onAnswer) {
    this.#reading = new Question(read, onAnswer);
    this.#game = new Question(analyze, onAnswer);
    this.#past = new Question(lookBack, onAnswer);
    this.#review = new Question(review, onAnswer);
    this.#preview = new Question(lookAhead, onAnswer);
  }

  /**
   * Asks for whatever is missing, and returns what there is.
   * @param {Setup} setup
   * @returns {Answers}
   */
  of({ source, draft, isCarried, edits, moves, viewed, hints }) {
    if (draft || isLost(source.content)) return { isWaiting: false };
    const read = this.#reading.about(source.content, source.options);
    if (!read.answer) return { error: read.error, isWaiting: !read.error };
    if (this.#board?.reading !== read.answer || this.#board.edits !== edits) {
      this.#board = new Board(read.answer, edits);
    }
    const board = this.#board;
    if (isCarried) return { board, isWaiting: true };

    const played = this.#game.about(board, moves ?? read.answer.moves);
    const game = played.answer;
    if (!game) return { board, error: played.error, isWaiting: !played.error };

    const shown = viewed === undefined ? played : this.#past.about(game, viewed);
    // The opening alone is often not the user's, and the verdict has graded it already.
    const isDue = !game.evaluation.toMove || (game.history.length > 1 && (hints || !board.isDrawn));
    const reviewed = isDue ? this.#review.about(game, pageOf(game, viewed)) : undefined;
    return {
      board,
      game,
      position: shown.answer,
      error: shown.error,
      review: reviewed?.answer,
      reviewError: reviewed?.error,
      isWaiting: [shown, reviewed].some((it) => it && !it.answer && !it.error),
    };
  }

  /**
   * The position that a node would lead to, if it is a legal move in a drawing.
   * @param {Position | undefined} position
   * @param {Id | undefined} id
   * @returns {{position?: Position, isWaiting: boolean}}
   */
  after(position, id) {
    if (id === undefined || !position?.board.isDrawn || !position.moves.has(id)) {
      return { isWaiting: false };
    }
    const { answer, error } = this.#preview.about(position, id);
    return { position: answer, isWaiting: !answer && !error };
  }

  /** Has the questions that failed asked again. A server in trouble is not asked unbidden. */
  retry() {
    for (const question of [this.#reading, this.#game, this.#past, this.#review]) question.retry();
  }
}

/** @type {(game: Position, turn: number, signal: AbortSignal) => Promise<Position>} */
const lookBack = ({ board, history }, turn, signal) =>
  analyze(board, history.slice(0, turn), signal);

/** @type {(position: Position, id: Id, signal: AbortSignal) => Promise<Position>} */
const lookAhead = ({ board, history }, id, signal) => analyze(board, [...history, id], signal, 0);

/**
 * One kind of question, of which only the latest is wanted.
 * @template Subject, Detail, Answer
 */
class Question {
  /** @type {{subject: Subject, detail: Detail, call: AbortController, answer?: Answer, error?: Error} | undefined} */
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
   * @returns {{answer?: Answer, error?: Error}} Neither while it is on its way.
   */
  about(subject, detail) {
    if (this.#latest?.subject === subject && this.#latest.detail === detail) return this.#latest;
    this.#latest?.call.abort();
    const asked = { subject, detail, call: new AbortController() };
    /** @param {{answer?: Answer, error?: Error}} outcome */
    const settle = (outcome) => {
      if (this.#latest !== asked) return;
      this.#latest = { ...asked, ...outcome };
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
