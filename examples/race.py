"""Races 40 scikit-learn classifiers of handwritten digits, as if each prediction were a paid call.

Usage: python examples/race.py
"""

from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from evalverdict import RaceState, run_race

images, digits = load_digits(return_X_y=True)
seen_images, new_images, seen_digits, new_digits = train_test_split(images, digits, train_size=150, random_state=0)
MODELS = {
    f"C={c}, gamma={gamma}": SVC(C=c, gamma=gamma).fit(seen_images, seen_digits)
    for c in (0.3, 0.5, 1, 3, 10)
    for gamma in (0.00003, 0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.003, 0.005)
}
IN_USE = "C=1, gamma=0.0002"


def score(name: str, item: int) -> bool:
    return MODELS[name].predict(new_images[[item]])[0] == new_digits[item]


def main() -> RaceState:
    everything = len(MODELS) * len(new_digits)
    race = run_race(score, MODELS, range(len(new_digits)), everything // 10, baseline_name=IN_USE)
    print(race.summary)
    print(f"That saved {everything - race.spent:,} of {everything:,} predictions.")

    # Predictions are free here, so we can see what paying for all of them would have shown.
    accuracies = {name: model.score(new_images, new_digits) for name, model in MODELS.items()}
    print(
        f"On all items the pick scores {accuracies[race.winners[0]]:.1%}, and the best {max(accuracies.values()):.1%}."
    )
    return race


if __name__ == "__main__":
    main()
