"""/v1/battles: ratings and win rates from votes on pairs of answers."""
