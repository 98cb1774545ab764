"""One schema for each of cnseg's tables. In memory every coordinate is 0-based and half-open."""
