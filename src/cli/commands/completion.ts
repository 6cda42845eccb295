import { oneLine } from '../../core/text.ts';
import { command } from '../command.ts';

/** Each script only passes the typed words back to loopx, so it never falls behind the commands. */
const SHELLS = {
  bash: {
    install: 'eval "$(loopx completion bash)"',
    script: `_loopx() {
  local word rest
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do COMPREPLY+=("$word"); done \\
    < <(loopx completion bash --format text -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _loopx loopx git-loopx`,
  },
  zsh: {
    install: 'source <(loopx completion zsh)',
    script: `#compdef loopx git-loopx
_loopx() {
  local -a found
  found=(\${(f)"$(loopx completion zsh --format text -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  if (( $#found )); then _describe loopx found; else _files; fi
}
if [[ $funcstack[1] == _loopx ]]; then _loopx "$@"; else compdef _loopx loopx git-loopx; fi`,
  },
  fish: {
    install: 'loopx completion fish | source',
    script: `function __loopx
    set -l current (commandline -ct)
    set -l found (loopx completion fish --format text -- (commandline -opc)[2..-1] "$current" 2>/dev/null)
    if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$current"; end
end
complete -c loopx -f -a '(__loopx)'
complete -c git-loopx -f -a '(__loopx)'`,
  },
};

export default Object.entries(SHELLS).map(([shell, { install, script }]) =>
  command({
    name: `completion ${shell}`,
    summary: `Print the completion script for ${shell}`,
    example: install,
    access: 'none',
    args: [
      { field: 'words', help: 'after --, the words typed so far; the script passes them', optional: true, rest: true },
    ],
    async runBare({ words = [] }: { words?: string[] }, call): Promise<{ script?: string; candidates?: string[][] }> {
      if (words.length === 0) return { script };
      return { candidates: await (await import('../complete.ts')).complete(words, call) };
    },
    text: (result) =>
      result.script ??
      (result.candidates ?? []).map(([word, about]) => (about ? `${word}\t${oneLine(about, 70)}` : word)).join('\n'),
  }),
);
