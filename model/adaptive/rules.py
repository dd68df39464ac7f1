"""The tuned constants of judging and learning. docs/develop/adaptive.md says what each is for.

None depends on the data: each is a share, a weight, or a level relative to one that is measured.
They are read when the twin runs or the firmware is built, so that a benchmark can change one.
"""

from .arithmetic import OCTAVE, octaves, share, weight

# The nearest class is chosen by distance and by angle. One that scatters widely counts as nearer.
WIDE_FAVOUR = weight(0.1)
HEIGHT = octaves(0.21)  # from which angles are seen, over the farthest class's distance
LEAST_CHORD = share(0.33)  # added to the square of an angle's chord

# A row is novel if it has turned or moved among the classes, or lies wildly far off.
CHORD_NOVELTY, SHIFT_NOVELTY, FIT_NOVELTY = weight(2.5), weight(0.39), weight(0.87)
LEAST_MARGIN, WILD_EXCESS = round(-0.64 * OCTAVE), round(2.67 * OCTAVE)
# It is unknown beyond a limit that follows the usual novelty of recent rows.
LIMIT, LIMIT_FOLLOWS = round(2.76 * OCTAVE), weight(0.69)
# Recent labels vouch for a class, and its limit is then stricter.
VOUCHED_NOVELTY = weight(0.41)
VOUCHED_LIMIT, VOUCH_FADE = round(0.1 * OCTAVE), share(0.00006)
# Odd rows that are like each other are a stranger, unless several classes have lately drifted
# and no label vouches for the nearest.
ODD_EXCESS, LIKENESS = round(0.38 * OCTAVE), round(-0.08 * OCTAVE)
PLAUSIBLE = round(-0.58 * OCTAVE)  # so far within the limit, even its rows are a sign of drift
LEAST_DRIFT, LEEWAY_FADE = round(0.16 * OCTAVE), share(0.0003)

# The odds that the nearest class is the right one.
ODDS, NOVELTY_ODDS = round(-0.64 * OCTAVE), weight(-6)
CHORD_ODDS, HEALTH_ODDS = weight(0.59), weight(0.143)
SURE = share(0.86)  # a row of this confidence counts toward health as a label that agrees does

# The share by which each row changes the record of recent ones, and the classes' shares.
RATE, SHARE_RATE = share(0.019), share(0.0029)

# A first label moves its class, and shrinks the whitener, by this share of the residual.
TAUGHT_STEP, TAUGHT_MOVE_SLOPE = octaves(0.66), weight(-1.5)  # as the excess grows
# After so many recent labels of one class, a label is news only if it surprises.
LONG_RUN = 7

# Any other row does so more gently: less if it is in doubt, or of a class that comes often.
SELF_MOVE, SELF_SHRINK = octaves(0.024), octaves(0.027)
DRIFT_SHRINK = weight(7)  # the whitener learns faster while several classes have drifted
SAFE_NOVELTY, CAUTION = round(1.04 * OCTAVE), weight(3.3)
SAFE_CLARITY = round(0.14 * OCTAVE)
MOST_SHARE, CROWDING = share(0.7), weight(4)
GROWTH = octaves(2.9)  # of the whole whitener, over what shrinking takes from it
COMMON_MOVE = octaves(0.012)  # of all classes together, for each octave of drift

# A feature is muted if rows lie far off while it has repeated, or been silent, so many times.
STUCK_REPEATS, SILENT_FEATURE = 8, 1 << 10
