// What the scripted model answers in order to use a tool. Each takes the request, since hosts name their tools differently.

/** Calls the tool whose name fits `pattern`. `args` gets that name. */
export function toolCall({ tools }, pattern, args) {
  const tool = tools.find(({ namespace, name }) => pattern.test([namespace, name].filter(Boolean).join('__')));
  if (!tool) throw new Error(`The host offers no tool like ${pattern}: ${tools.map(({ name }) => name)}`);
  return { tool, args: args(tool.name) };
}

export const mcpCall = (request, name, args = {}) => toolCall(request, new RegExp(`loopx[_-]+${name}$`), () => args);

export const shellCall = (request, command) =>
  toolCall(request, /^(bash|shell|exec_command|run_shell_command)$/i, (name) =>
    name === 'exec_command'
      ? { cmd: command, login: false, yield_time_ms: 30_000 }
      : { command, description: 'Run it' },
  );

/** Creates a file, given by its full path, with the host's own tool. Codex has only its shell. */
export function writeCall(request, path, content) {
  if (request.tools.some(({ name }) => name === 'exec_command')) {
    return shellCall(
      request,
      `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${content.trimEnd().replaceAll('\n', '\n+')}\n*** End Patch\nEND`,
    );
  }
  return toolCall(request, /^(write|write_file|create)$/i, (name) => {
    if (name === 'create') return { path, file_text: content };
    return name === 'write' ? { filePath: path, path, content } : { file_path: path, content };
  });
}

/** A script that takes one step for each request of a conversation. A step is a reply, or makes one from the request. */
export const inSteps = (steps) => (request) => {
  const step = steps[Math.min(request.results.length, steps.length - 1)];
  return typeof step === 'function' ? step(request) : step;
};

/** A whole minute, since some hosts show no seconds. */
export const inThreeHours = () => (Math.floor(Date.now() / 60_000) + 180) * 60_000;
