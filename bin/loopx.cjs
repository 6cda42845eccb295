#!/usr/bin/env node
require('./chunks.cjs').load('./cli.cjs');
