"""What tumours' karyotypes look like in blocks. Written by scripts/fit_plasma_prior.py: don't edit it.

The shape is that of 2,593 tumours of 8 cancer types, and the spreads are those of 660 karyotypes.
"""

# fmt: off
#: The mean on each arm of a karyotype that is scaled to an SD of 1.
USUAL = {
    "1p": -0.32, "1q": 0.49, "2p": 0.06, "2q": -0.04, "3p": -0.34, "3q": 0.42, "4p": -0.12, "4q": -0.21,
    "5p": 0.66, "5q": 0.03, "6p": 0.04, "6q": -0.42, "7p": 0.59, "7q": 0.45, "8p": -0.53, "8q": 0.86,
    "9p": -0.35, "9q": -0.06, "10p": -0.06, "10q": -0.21, "11p": -0.15, "11q": -0.09, "12p": 0.21, "12q": 0.16,
    "13q": -0.43, "14q": -0.01, "15q": -0.14, "16p": 0.17, "16q": -0.07, "17p": -0.53, "17q": 0.10, "18p": -0.10,
    "18q": -0.54, "19p": -0.02, "19q": 0.03, "20p": 0.26, "20q": 0.48, "21q": -0.18, "22q": -0.25,
}
#: The variance about that which a chromosome shares, an arm, and blocks within REACH blocks of each other.
CHROMOSOME, ARM, LOCAL, REACH = 0.05, 0.29, 0.54, 4.00
#: Equally likely SDs of a karyotype, among tumours with a fifth of the genome or more off their commonest state.
SPREADS = (
    0.175, 0.219, 0.243, 0.261, 0.271, 0.281, 0.288, 0.294, 0.298, 0.304, 0.308, 0.314, 0.318, 0.321,
    0.326, 0.328, 0.332, 0.336, 0.339, 0.341, 0.345, 0.347, 0.350, 0.353, 0.355, 0.357, 0.360, 0.362,
    0.366, 0.369, 0.373, 0.376, 0.379, 0.383, 0.388, 0.392, 0.398, 0.405, 0.420, 0.436,
)
