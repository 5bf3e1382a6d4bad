#!/bin/sh
# A verdict, a comparison as Markdown, and an error: curl.sh [URL]
set -e
url=${1:-http://127.0.0.1:8000}

curl -sS "$url/v1/verdicts" -H 'Content-Type: application/json' -d '{
  "metric_spec": {"name": "val_loss", "direction": "lower_is_better"},
  "baseline": [{"seed": 0, "metrics": {"val_loss": 3.31}}, {"seed": 1, "metrics": {"val_loss": 3.28}},
               {"seed": 2, "metrics": {"val_loss": 3.35}}],
  "candidate": [{"seed": 0, "metrics": {"val_loss": 3.19}}, {"seed": 1, "metrics": {"val_loss": 3.18}},
                {"seed": 2, "metrics": {"val_loss": 3.21}}]}'
echo
curl -sS "$url/v1/comparisons" -H 'Content-Type: application/json' -H 'Accept: text/markdown' -d '{
  "baseline": {"scores": [1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 1]},
  "candidate": {"scores": [1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1]}}'
echo
curl -sS "$url/v1/comparisons" -H 'Content-Type: application/json' -d '{
  "baseline": {"scores": [1, 0, 1]}, "candidate": {"scores": [1, 0]}}'
echo
