#!/usr/bin/env node
process.argv.splice(2, 0, 'turn', 'loop', '--host-surface', 'kunluncode');
require('./loopx.cjs');
