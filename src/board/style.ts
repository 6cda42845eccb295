/** The page's whole style sheet. A colour never stands alone: each state is also written as a word. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #1b212b; --soft: #566070; --line: #d9dde4; --link: #0b57c2;
  --person: #9a4a00; --person-bg: #fff3e0; --good: #146c36; --good-bg: #e4f5ea;
  --busy: #0b57c2; --busy-bg: #e5efff; --bad: #b3202a; --bad-bg: #fdeaea; --outside: #6b3fb5; --outside-bg: #f1eafd;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1319; --card: #181d26; --ink: #e6e9ef; --soft: #a0a9b8; --line: #323a48; --link: #85b6ff;
    --person: #ffb866; --person-bg: #35260f; --good: #72d695; --good-bg: #13301e;
    --busy: #85b6ff; --busy-bg: #152845; --bad: #ff9a9a; --bad-bg: #3d1a1c; --outside: #c5a8ff; --outside-bg: #2a2045;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0 auto; max-width: 76rem; padding: 1rem; background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
header { display: flex; flex-wrap: wrap; gap: .25rem 1rem; align-items: baseline; justify-content: space-between; }
h1 { font-size: 1.15rem; margin: 0; }
h2 { font-size: 1.3rem; margin: 1.5rem 0 .5rem; }
h3 { font-size: .95rem; margin: 0 0 .5rem; }
p { margin: .25rem 0; }
ul { list-style: none; margin: 0; padding: 0; }
a { color: var(--link); }
code { font: .87em ui-monospace, monospace; }
:focus-visible { outline: 3px solid var(--link); outline-offset: 2px; }
.soft { color: var(--soft); font-size: .87rem; }
.text { white-space: pre-wrap; }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 8px; padding: .8rem 1rem; margin-top: .75rem; min-width: 0; }
.columns { display: grid; gap: 0 .75rem; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); }
.rows > li + li { border-top: 1px solid var(--line); margin-top: .4rem; padding-top: .4rem; }

* { --tone: var(--soft); --tint: var(--page); }
.person, .person * { --tone: var(--person); --tint: var(--person-bg); }
:is(.ready, .fresh, .active), .ready * { --tone: var(--good); --tint: var(--good-bg); }
:is(.claimed, .working), .claimed * { --tone: var(--busy); --tint: var(--busy-bg); }
:is(.outside, .deferred, .in_review), :is(.deferred, .in_review) * { --tone: var(--outside); --tint: var(--outside-bg); }
.bad, .bad * { --tone: var(--bad); --tint: var(--bad-bg); }
.tag { color: var(--tone); background: var(--tint); border-radius: 1rem; padding: .05rem .55rem; font-size: .8rem;
  font-weight: 600; white-space: nowrap; }
.card:is(.person, .bad) { border-left: 5px solid var(--tone); }
.wait { display: flex; flex-wrap: wrap; gap: 0 1.25rem; }
.wait > div { flex: 1 1 18rem; }
.wait .age { color: var(--person); font-size: 1.4rem; font-weight: 700; min-width: 5.5rem; line-height: 1.2; }
.wait h3 { font-size: 1.05rem; margin: 0; }
.command { display: inline-block; background: var(--page); border-radius: 4px; padding: .15rem .4rem; margin: .15rem .4rem 0 0; user-select: all; }

.graph { display: flex; flex-wrap: wrap; align-items: start; gap: .5rem 1.5rem; overflow: auto; max-height: 36rem; }
.graph > svg { flex: none; }
.graph rect { fill: var(--tint); stroke: var(--tone); }
.graph text { fill: var(--ink); font-size: 13px; }
.graph text.state { fill: var(--tone); font-size: 11px; font-weight: 600; }
.graph path { fill: none; stroke: var(--soft); stroke-width: 1.3; }
.graph marker path { fill: var(--soft); }
.agent { display: grid; grid-template-columns: min(30%, 11rem) 1fr; gap: .5rem; align-items: center; margin: .2rem 0; }
.agent svg { width: 100%; height: 1.1rem; background: var(--page); border-radius: 3px; }
.agent rect { fill: var(--tone); }
.ends { display: flex; justify-content: space-between; gap: 1rem; }
meter { width: 100%; height: 1.2rem; }

input, button { font: inherit; color: inherit; background: var(--page); border: 1px solid var(--soft); border-radius: 6px; padding: .45rem .7rem; }
input { width: 100%; margin: .25rem 0 .5rem; }
button { margin-top: .5rem; cursor: pointer; }
details { border-top: 1px solid var(--line); }
summary { padding: .5rem 0; cursor: pointer; }
details > div { padding: 0 0 .6rem 1rem; }
`;
