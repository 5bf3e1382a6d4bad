"""Statistics of a whole set of rows, such as F1 or a quantile. Each gives its value and each row's influence on it."""
