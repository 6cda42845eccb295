#!/usr/bin/env node
require('./compile-cache.cjs').runCommandLine();
