"""A crate without unit tests says `test = false`, which spares it a second compilation. It must not hide a test that way."""

import re
import tomllib
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]


class Targets(unittest.TestCase):
    def test_a_library_is_built_for_testing_exactly_if_it_has_unit_tests(self):
        manifests = list(ROOT.glob("crates/*/Cargo.toml"))
        self.assertTrue(manifests)
        for manifest in manifests:
            sources = (manifest.parent / "src").rglob("*.rs")
            has_tests = any(re.search(r"#\[(tokio::)?test\b", source.read_text()) for source in sources)
            with self.subTest(manifest.parent.name):
                self.assertEqual(tomllib.loads(manifest.read_text())["lib"].get("test", True), has_tests)
