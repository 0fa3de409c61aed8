"""The second reader's side of the golden files: check.py PATH_OF_THE_ECSNAP_COMMAND."""

import decimal
import functools
import json
import operator
import struct
import subprocess
import sys
import unittest

import agreement
import completeness
import reader
from listing import examine, listed, names_on_disk, path_of
from reader.cursor import Cursor
from reader.values import Hinted, Object, Value

EXPECTED = listed()
EXAMINED = {name: examine(name, path_of(name).read_bytes()) for name in EXPECTED}
LOADED = {name: snapshot for name, (_, snapshot) in EXAMINED.items() if snapshot}


def without_hints(value: Value) -> Value:
    """As a file of format 1.0 has it."""
    if isinstance(value, Hinted):
        return without_hints(value.value)
    if isinstance(value, Object):
        return Object([(key, without_hints(member)) for key, member in value.members])
    return [without_hints(item) for item in value] if isinstance(value, list) else value


class GoldenFiles(unittest.TestCase):
    def test_every_file_is_listed(self) -> None:
        self.assertEqual(names_on_disk(), sorted(EXPECTED))

    def test_every_file_is_unchanged_and_has_its_listed_outcome(self) -> None:
        for name, (entry, _) in EXAMINED.items():
            with self.subTest(name):
                self.assertEqual(entry, EXPECTED[name])

    def test_the_library_reads_the_same_values(self) -> None:
        for name, snapshot in LOADED.items():
            with self.subTest(name):
                dump = subprocess.run([sys.argv[1], "dump", path_of(name)], capture_output=True, check=False)
                if name == "forged/repeated-member":
                    self.assertIn(b"the key 'a' is repeated", dump.stderr, "JSON has no form for it")
                    continue
                self.assertEqual(dump.returncode, 0, dump.stderr)
                for what, ours, theirs in agreement.pairs(
                    snapshot, json.loads(dump.stdout, parse_float=decimal.Decimal)
                ):
                    self.assertEqual(ours, theirs, what)

    def test_the_parity_is_as_specified(self) -> None:
        data = path_of("saved/harbour-zstd").read_bytes()
        index = int.from_bytes(data[-48:-40], "little")
        size = next(2**n for n in range(7, 21) if 500 * 2**n >= len(data))
        header = index - size - 32
        self.assertEqual(struct.unpack_from("<BBHIII", data, header), (7, 0, 0, 0, size, size))
        summed = data[:header] + bytes(32) + data[header + 32 : -80]
        self.assertEqual({functools.reduce(operator.xor, summed[i::size]) for i in range(size)}, {0})

    def test_every_part_of_the_format_is_in_some_file(self) -> None:
        snapshots = list(LOADED.values())
        print("exercised:", ", ".join(sorted(completeness.exercised(snapshots))))
        self.assertEqual(completeness.not_exercised(snapshots), set())

    def test_deltas_and_journals_give_the_states_that_they_name(self) -> None:
        folder = path_of("deltas/any").parent
        seen: set[str] = set()
        for path in folder.glob("*.delta"):
            with self.subTest(path.name):
                base, result = (reader.state_of(LOADED[f"saved/{name}"]) for name in path.stem.split("+"))
                self.assertEqual(reader.patch(base, path.read_bytes(), seen), result)
        ticks = reader.read_journal((folder / "town.journal").read_bytes(), seen)
        self.assertEqual(list(ticks), list(range(-2, 7)))
        self.assertEqual(completeness.OF_DELTAS - seen, set())

    def test_the_packets_give_the_crowd(self) -> None:
        crowd = LOADED["saved/crowd-none"].worlds[b""]
        client = reader.Client({pool.id: pool for pool in crowd.catalog.pools})
        packets = Cursor(path_of("deltas/any").with_name("crowd.packets").read_bytes())
        while packets.left():
            client.apply(packets.text())
        for pool, section in crowd.pools():
            shown = {slot: without_hints(value) for slot, value in client.values(pool.id).items()}
            self.assertEqual(shown, dict(zip(section.owners, section.values, strict=True)))
        self.assertEqual(client.seen, completeness.OF_PACKETS)

    def test_every_rule_is_broken_by_some_file(self) -> None:
        self.assertEqual(set(completeness.rules()), {entry.rule for entry in EXPECTED.values() if entry.rule})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    unittest.main(argv=sys.argv[:1])
