/** The page's script. scripts/board-assets.js bundles it. */

import './patch.ts';
