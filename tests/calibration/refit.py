"""Fits the vector model's fitted constants to the published runs, and prints model beside measurement.

python -m tests.calibration.refit            # some minutes: every step runs the kernels in full
python -m tests.calibration.refit --table    # the tables alone, for the constants as they are
"""

import sys
from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

import vtlib
from tests.calibration.add import compare_all


def refit(chip):
    """Least squares on the relative errors. The unknowns are factors on today's values."""
    fitted = {name: it for name, it in vars(chip.rates).items() if it.basis == "fitted"}

    def scaled(factors):
        pairs = zip(fitted.items(), factors, strict=True)
        changed = {name: replace(it, value=it.value * float(factor)) for (name, it), factor in pairs}
        return replace(chip, rates=replace(chip.rates, **changed))

    def errors(factors):
        return [it.error for it in compare_all(scaled(factors))]

    return scaled(least_squares(errors, np.ones(len(fitted)), diff_step=0.02, ftol=0.05, max_nfev=4).x)


def main():
    for chip in map(vtlib.chip, ("910B1", "950PR")):
        if "--table" not in sys.argv:
            chip = refit(chip)
        print(f"\n{chip.name}\n\n| Constant | Value | Basis | From |\n|---|--:|---|---|")
        for name, it in vars(chip.rates).items():
            print(f"| `{name}` | {it.value:.4g} | {it.basis} | {it.source} |")
        print("\n| Run | Time of | Measured, us | Modelled, us | Error |\n|---|---|--:|--:|--:|")
        for it in compare_all(chip):
            print(
                f"| {it.run} | {it.quantity} | {it.measured_us:.2f} | {it.modelled_us:.2f} | {it.error:+.1%} |"
            )


if __name__ == "__main__":
    main()
