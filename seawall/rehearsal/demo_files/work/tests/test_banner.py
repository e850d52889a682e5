import unittest

from tests.client import get


class BannerTest(unittest.TestCase):
    def test_the_home_page_warns_of_each_flood(self):
        page = get("/")[1]
        self.assertIn("Flood warning: Gullhaven at 17:41", page)
        self.assertEqual(page.count("Flood warning"), 1)
