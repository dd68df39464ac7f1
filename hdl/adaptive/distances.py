"""The distances' part of the program. It follows the model's `distances`, step by step."""

from enose.model.adaptive import rules
from enose.model.adaptive.arithmetic import FRAC_BITS, OCTAVE, ONE, UNITY, WORD_MAX
from enose.model.adaptive.distances import (
    COSINE_SHIFT,
    HIGHEST_COSINE,
    SHORTEST_OFFSET,
    UNIT_LEVEL,
)

from ..firmware.expressions import Value, Variable
from .assembler import Assembler, dot, factor, length, level, mantissa, summed, times
from .instructions import Op, Register


def to_class(
    p: Assembler, mean: Variable, residual: Variable, spare: Variable
) -> tuple[Variable, Variable, Variable]:
    """For the class whose mean is that row of the centroids, and a row's `residual` from it: the
    distance to the mean, that to the class but for the blend's weight, and the nearest exemplar.
    """
    state, exemplars = p.state, p.format.exemplars
    to_mean, least, nearest = p.local(length(residual)), p.local(WORD_MAX), p.local()
    p.fetch(residual)
    p.weights(1, 1)
    with p.counting(exemplars) as exemplar:
        row = p.local(exemplar + mean + 1)
        p.set(Register.INDEX, row)
        p.write(spare, state.centroids)
        apart = p.local(length(spare))
        with p.when(apart < least):
            p.let(least, apart)
            p.let(nearest, row)
    p.weights(mantissa(UNIT_LEVEL - to_mean), 0, None)
    p.do(Op.MIX, residual)
    p.do(Op.SHIFT, FRAC_BITS)
    cosine = p.local(-WORD_MAX)
    with p.counting(exemplars) as exemplar:
        p.set(Register.INDEX, exemplar + mean + 1)
        size = p.local(length(state.centroids).at_least(SHORTEST_OFFSET))
        p.let(cosine, (level(p.local(dot(state.centroids))) - size).at_least(cosine))
    p.let(cosine, factor((cosine - OCTAVE).at_most(HIGHEST_COSINE)))
    sine = summed((-cosine, cosine), (ONE, ONE)).then(Op.LEVEL) - UNITY
    return to_mean, p.hypot(sine + to_mean + state.mean_odds, least), nearest


def chord(p: Assembler, own: Variable, reach: Variable, height: Variable, spare: Variable) -> Value:
    """To the mean that the index picks, whose distance from the point at `height` is `reach`.

    `v` holds the row's unit vector from there, and `own` is that vector's upright part.
    """
    p.weights(mantissa(UNIT_LEVEL - reach), 0, None)
    p.write(spare, p.state.centroids)
    p.do(Op.SHIFT, COSINE_SHIFT)
    flat = p.local(dot(spare))
    versine = p.local((ONE - times(factor(height - reach), own) - flat).at_least(0))
    squares = summed((versine, ONE), (versine, ONE), (rules.LEAST_CHORD, ONE))
    return squares.then(Op.LEVEL) - UNITY
