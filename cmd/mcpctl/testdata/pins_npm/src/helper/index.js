#!/usr/bin/env node
module.exports = "VERSION";
if (require.main === module) console.log("the program of helper VERSION");
