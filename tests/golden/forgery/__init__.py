"""Golden files that the library does not write: unusual ones, broken ones and ones from the future."""
