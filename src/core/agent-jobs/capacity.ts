/** What the turns of an agent job on Actions name as their machine. Hosted runners are copies of one image, so they have no name of their own. */
export const machineOf = (job: number) => `actions/${job}`;

/** By Goal, the tip of the branch into which its open pull request would be merged. */
export type BaseTips = ReadonlyMap<string, string>;

export interface Capacity {
  /** The most jobs that may be live. */
  jobs: number;
  /** How many presets a job can choose from. */
  agents: number;
  /** The names of the usage limits that hold no turn up, since those agents serve only in one role. */
  ofRoles?: string[];
  /** Only a sync has looked at these. */
  baseTips?: BaseTips;
}
