#!/usr/bin/env node
require("serve")(`widget VERSION, helper ${require("helper")}, args ${process.argv.slice(2)}`);
