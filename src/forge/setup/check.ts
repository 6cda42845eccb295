export interface SetupCheck {
  name: string;
  status: 'ok' | 'warn' | 'fail';
  message: string;
  next: string[];
}

export const check = (name: string, status: SetupCheck['status'], message: string, ...next: string[]): SetupCheck => ({
  name: `github ${name}`,
  status,
  message,
  next,
});

/** The faults, or else one line that says that all is well. */
export const faultsOr = (faults: SetupCheck[], name: string, fine: string) =>
  faults.length ? faults : [check(name, 'ok', fine)];
