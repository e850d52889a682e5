import unittest

from tides.table import TIDES


class TableTest(unittest.TestCase):
    def test_heights_are_whole_centimetres(self):
        self.assertEqual([tide.height_cm for tide in TIDES["Gullhaven"]], [410, 90, 530])
