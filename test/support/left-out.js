// A reporter that says why tests were skipped. The usual one only counts them.
export default class LeftOut {
  onTestRunEnd(modules) {
    const counts = new Map();
    for (const test of modules.flatMap(({ children }) => [...children.allTests('skipped')])) {
      const { note } = test.result();
      if (note) counts.set(note, (counts.get(note) ?? 0) + 1);
    }
    for (const [note, count] of counts) console.log(`Left out ${count} ${count === 1 ? 'test' : 'tests'}: ${note}`);
  }
}
