import unittest

from tests.client import get


class AppTest(unittest.TestCase):
    def test_the_home_page_lists_each_tide(self):
        status, page = get("/")
        self.assertEqual(status, 200)
        self.assertIn("<li>17:41: 5.30 m</li>", page)

    def test_an_unknown_page_is_not_found(self):
        self.assertEqual(get("/moon")[0], 404)
