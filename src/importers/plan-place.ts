/** Where a plan's file is, and which documents beside it an agent should read. */
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { listed } from '../core/text.ts';
import { paragraphs } from './fields.ts';
import type { Item } from './tracker.ts';

/** Spec-kit gives each feature a folder such as specs/001-login, and Kiro one such as .kiro/specs/login. */
const FEATURE_FILE = /(?:(?<=^|\/)\.kiro\/specs\/([^/]+)|specs\/(\d+-[^/]+))\/[^/]+$/;
/** What these tools and Ralph write beside a plan. */
const DOCUMENT =
  /^(?:(?:spec|plan|requirements|bugfix|design|research|data-model|quickstart|prd)\.md|contracts|progress\.txt)$/i;

export interface PlanPlace {
  /** From the top of its repository. For a file that is in none, only its name. */
  path: string;
  /** The names of the documents in the same folder. */
  documents: string[];
  /** The feature that the folder is for, and the file's path from the folder of all features. */
  feature?: { name: string; path: string };
}

export function placeOf(file: string): PlanPlace {
  const folder = dirname(file);
  const [path, kiro, specKit] = FEATURE_FILE.exec(file.replaceAll(sep, '/')) ?? [];
  const feature = path ? { name: kiro ?? specKit ?? '', path } : undefined;
  const isDocument = (name: string) => DOCUMENT.test(name) || (feature && /\.md$/i.test(name));
  return {
    path: relative(topOf(folder) ?? folder, file).replaceAll(sep, '/'),
    documents: readdirSync(folder)
      .filter((name) => name !== basename(file) && isDocument(name))
      .sort(),
    feature,
  };
}

function topOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : topOf(dirname(folder));
}

/** Starts each body with where its plan is. It comes first, so that a packet which shortens the body keeps it. */
export function pointToPlan(items: Item[], { path, documents }: PlanPlace): void {
  const beside = documents.length ? ` and of ${listed(documents, 8)} beside it` : '';
  for (const item of items) {
    const line = /:\d+$/.exec(item.where)?.[0] ?? '';
    const pointer = `This is from the plan ${path}${line}. Read what you need of it${beside}. Other Todos cover the rest of it, and you need not mark anything in it as done.`;
    item.body = paragraphs(pointer, item.body);
  }
}
