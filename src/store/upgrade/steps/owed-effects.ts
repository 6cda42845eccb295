import { mappingsIn, type Step } from '../step.ts';

const WORDS = 'Effects that it had yet to bring about: ';

/** The effects that a finished Todo never brought about were listed in a note. */
export const owedEffects: Step = {
  record: {
    todos(todo) {
      if (!['done', 'superseded', 'dropped'].includes(String(todo.status))) return;
      const note = mappingsIn(todo.notes).findLast(({ by, text }) => by === 'loopx' && String(text).startsWith(WORDS));
      if (!note) return;
      todo.owed_effects = String(note.text).slice(WORDS.length).split(' ');
      todo.notes = (todo.notes as unknown[]).filter((each) => each !== note);
    },
  },
};
