# What the calls and arguments of common libraries are for. Each entry is a verbose regular expression.

# Changing these changes the data or how the metric is measured, so a search would improve nothing but the number.
evaluation calls: >-
  \.(model_selection|metrics|datasets)\. | (^|\.)(train_test_split|random_split|cross_val\w+|\w*KFold|\w*ShuffleSplit)$
  | (^|\.)(make|load|generate)_data\w*$ | \.(cv|sample|read_\w+)$
evaluation names: >-
  cv | (n_?|num_|k_?|cv_)?folds? | n_splits | n_repeats | (test|train|val|valid|validation|holdout)_(size|split|ratio|frac\w*)
  | n(um)?_(samples|test|train|rows) | nrows | noise | frac | eval_(iters|steps)
row calls: \.(choice|permutation|take|Subset)$

display calls: >-
  ^(matplotlib|mpl_toolkits|pylab|plt|seaborn|sns|plotly|altair|bokeh|folium|graphviz|IPython|ipywidgets|tqdm|rich)\b
  | (?i:(?:^|[._])(?:\w*plot|draw|show|display|visuali[sz]e)) | Display\b | \.inspection\.
  | ^(ax\w*\b.*|fig\..*)$ | \.(head|tail|round|hist|scatter|barh?|imshow|contourf?|legend|text|annotate)$
general calls: >-
  (numpy|pandas|polars|scipy\.stats|math|random|statistics|os|sys|time|timeit|datetime|pathlib|json|re|logging|warnings
  |subprocess|requests|itertools|functools\.lru_cache|textwrap|pprint|joblib|dataclasses|pydantic|argparse)\b
  | (range|enumerate|sorted|open|sum|min|max|int|float|str|len|zip|Exception|\w+Error)$
  | torch\.[a-z_]+$
# Any other method of an object is more likely a frame's or a plot's.
training methods: fit | fit_transform | partial_fit | train | compile | set_params | learn
idle names: >-
  verbos\w+ | n_jobs | n_?threads? | n(um)?_workers | cache_size | axis | dim | digits | dpi | figsize | fontsize
  | n_(classes|outputs) | num_class(es)? | (in|out|input|output)_(features|channels|dim) | (log|print)_(every|interval)

# How far a search goes, by an argument's name.
scales: >-
  C | gamma | alpha(_\d)? | lambda_?(\d|l\d)? | reg_\w+ | l[12](_regularization)? | weight_decay | var_smoothing
rates: learning_rate(_init)? | lr | eta0?
shares: subsample | colsample_\w+ | \w+_(ratio|fraction) | max_(features|samples) | nu | shrinkage
from two: min_samples_split | max_leaf_nodes | num_leaves | n_clusters
# They stop a solver, and seldom change its result.
limits: max_iter | tol
