"""The colours that the page and the figures share. Lists of five run from deep loss to amplification."""

from cnseg.core.schemas.calls import CALL_COLOURS

INK, MUTED, RULE, STRIPE = "#1d2733", "#5d6b7a", "#dde3ea", "#f5f7fa"
#: Neutral segments are darker than in a BED, to stand out from their grey probes.
SEGMENT_COLOURS = list((CALL_COLOURS | {"neutral": "#4a5563", "gain": "#d98200", "loss": "#2680c2"}).values())
PROBE_COLOURS = ["#6f8fc4", "#a6cdec", "#c3c9d1", "#f5cf8a", "#dc9068"]
HEAT_COLOURS = list((CALL_COLOURS | {"neutral": "#ffffff"}).values())
#: Shades of the heat map for each unit of log2: more than the eye tells apart, and few enough to pack small.
HEAT_STEPS = 20
#: From the best purity fit to the worst.
COST_COLOURS = ["#3b1f6e", "#8a6bc1", "#cdbfe8", "#e9e6f0"]
STAINS = {
    "gneg": "#ffffff",
    "gpos25": "#d5d9de",
    "gpos50": "#b0b7c0",
    "gpos75": "#848d99",
    "gpos100": "#59626e",
    "gvar": "#e2dcef",
    "stalk": "#e2dcef",
    "acen": "#b48ead",
}
