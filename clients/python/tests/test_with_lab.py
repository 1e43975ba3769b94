import copy
import io
import json
import os
import tempfile
import unittest
import urllib.request
from contextlib import ExitStack, redirect_stderr
from pathlib import Path
from unittest.mock import patch

from support import ROOT, local_lab, stand_in

import tavernbench
from tavernbench import Client, ConfigurationError, ProtocolError, TypedError, canonical_trace_sha256, verify_evidence


class WithLab(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stack = ExitStack()
        cls.addClassCleanup(stack.close)
        cls.host, cls.key = stack.enter_context(local_lab())
        cls.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cls.client = Client(cls.host, cls.key)

    def ended_run(self, **fields):
        run = self.client.start_run(**fields)
        self.client.act(run.id, action="move", direction="east")
        self.client.abort(run.id)
        return run.id

    def test_a_function_plays_a_run(self):
        def start():
            return self.client.start_run(scenario_id="retail", task_id="0")

        def transfer(tools):
            return next(tool for tool in tools if tool.name.startswith("transfer"))(summary="Help.")

        def agent(messages, tools):
            return transfer(tools) if len(messages) > 2 else "Which order?"

        def unreachable(messages, tools):
            raise ConnectionResetError

        self.assertEqual(self.client.play(agent, start().id)["reason"], "transfer")
        self.assertIsNone(self.client.play(unreachable, start().id)["passed"])

        run = start()
        self.assertEqual(run.messages, self.client.attach(run.id).messages)
        with patch.dict(os.environ, TAVERNBENCH_RUN_ID=run.id), redirect_stderr(io.StringIO()):
            with self.assertRaises(SystemExit) as exited:
                Client(self.host, self.client.create_token(run.id)).play(unreachable)
        self.assertEqual(exited.exception.code, 75)
        self.assertRaises(ZeroDivisionError, self.client.play, lambda *_: 1 / 0, run.id)
        self.assertEqual(self.client.attach(run.id).raw["run"]["outcome"]["reason"], "agent_failed")
        self.assertRaises(tavernbench.RunEnded, transfer, self.client.tools(start()))

    def forward(self, request):
        headers = {
            name: request.headers[name] for name in ("Authorization", "Idempotency-Key") if name in request.headers
        }
        sent = urllib.request.Request(self.host + request.path, request.body or None, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sent) as response:
            return response.read()

    def test_plays_annotates_and_diagnoses_a_run(self):
        self.assertEqual(self.client.list_scenarios()[0]["id"], "missing_apprentice")
        run = self.client.start_run(participant_code="P1", episode_kind="rerun", agent_metadata={"model": "m"})
        self.assertEqual((run.status, run.history, run.reset_proof["shared_mutable_world"]), ("active", [], False))
        self.assertEqual(run.raw["run"]["episode_kind"], "rerun")

        receipt = self.client.act(run.id, action="move", direction="east", reasoning="why not")
        self.assertEqual(receipt["observation"]["position"]["x"], run.observation["position"]["x"] + 1)
        noted = self.client.annotate(run.id, label="l", note="n", action_sequence=1)
        self.assertEqual(noted["annotation"]["trace_sequence"], 4)
        self.assertEqual(self.client.evidence(run.id)["integrity"]["status"], "active_unsealed")

        self.assertEqual(self.client.abort(run.id)["outcome"]["reason"], "aborted")
        self.assertEqual(self.client.diagnosis(run.id)["cause"]["code"], "gave_up")
        self.assertTrue(self.client.replay(run.id)["matches"])
        self.assertEqual(self.client.add_note(run.id, label="l", note="n")["note"]["author"], "key")

        said = {"code": "other", "owner": "agent", "action_sequence": 9, "message": "m", "evidence": []}
        [reading] = self.client.add_reading(run.id, model="m", candidates=[{**said, "confidence": 0.5}])["readings"]
        self.assertEqual(reading["dropped"][0]["reason"], "no_such_action")
        self.assertEqual(self.client.label(run.id, action_sequence=1, owner="task")["cause"]["owner"], "task")
        self.assertEqual(self.client.remove_label(run.id)["decided_by"], "rules")

        fork = self.client.fork(run.id, 1)
        self.client.abort(fork.id)
        self.assertEqual([one["id"] for one in self.client.list_runs(fork_of=run.id)], [fork.id])
        [point] = self.client.add_bisection(run.id, [fork.id])["bisection"]["points"]
        self.assertEqual((point["wins"], point["trials"]), (0, 1))

    def test_a_mistake_is_a_receipt_and_a_refusal_is_raised(self):
        run = self.client.start_run()
        receipts = [self.client.call_tool(run.id, "move", '{"direction": '), self.client.respond(run.id, "Hello")]
        codes = [receipt["response"]["failure"]["code"] for receipt in receipts]
        self.assertEqual(codes, ["invalid_arguments", "unknown_action"])
        with self.assertRaises(TypedError) as raised:
            self.client.diagnosis(run.id)
        error = raised.exception
        self.assertEqual((error.status, error.code, error.failure["category"]), (409, "run_active", "lifecycle"))

    def test_a_wrong_key_is_typed_and_not_repeated(self):
        wrong = "tb_" + "0" * 32
        with self.assertRaises(TypedError) as raised:
            Client(self.host, wrong).start_run()
        self.assertEqual((raised.exception.status, raised.exception.code), (401, "authentication_failed"))
        self.assertNotIn(wrong, repr(raised.exception))

    def test_attaches_with_a_token_from_the_environment(self):
        fork = self.client.fork(self.ended_run(), 2)
        token = self.client.create_token(fork.id, instructions="Be brief.")
        given = {"TAVERNBENCH_HOST": self.host, "TAVERNBENCH_API_KEY": token, "TAVERNBENCH_RUN_ID": fork.id}
        with patch.dict(os.environ, given), Client.from_env() as player:
            run = player.attach()
            self.assertEqual([past["request"]["direction"] for past in run.history], ["east"])
            self.assertIn("move", [tool["name"] for tool in run.briefing["tools"]])
            self.assertTrue(run.briefing["instructions"].endswith("Be brief."))
            self.assertTrue(player.call_tool(run.id, "move", {"direction": "west"})["response"]["ok"])
            self.assertRaisesRegex(TypedError, "forbidden", player.evidence, run.id)

    def test_fills_compares_and_deletes_trial_sets(self):
        ids = [self.client.create_trial_set(label=label, trials=2)["trial_set"]["id"] for label in "ab"]
        for set_id in ids:
            slots = self.client.get_trial_set(set_id)["report"]["missing"]
            runs = [self.ended_run(trial_set_id=set_id, **slot) for slot in slots]
        self.assertEqual(self.client.get_trial_set(ids[1])["report"]["causes"][0]["count"], 2)
        self.assertEqual(self.client.compare(*ids)["comparison"]["verdict"], "no_clear_difference")
        self.assertIsNone(self.client.diff(*runs)["first_difference"])
        [cause] = self.client.list_run_filters(ids[1])["cause"]
        found = self.client.find_runs(trial_set_id=ids[1], cause=cause["value"])
        self.assertEqual([run["id"] for run in found], runs[::-1])
        self.assertEqual(found[0]["summary"], self.client.diagnosis(runs[1])["cause"]["message"])
        self.assertEqual(self.client.rename_trial_set(ids[1], "c")["trial_set"]["label"], "c")
        self.client.delete_trial_set(ids[0])
        self.assertEqual([listed["id"] for listed in self.client.list_trial_sets()], ids[1:])

    def test_lists_every_page_with_the_filter_kept_as_text(self):
        code = "a&b=c é"
        ids = [self.ended_run(participant_code=code) for _ in range(4)]
        self.client.delete_run(ids.pop())
        self.assertEqual([run["id"] for run in self.client.list_runs(participant_code=code, limit="2")], ids[::-1])

    def test_exports_privately_whatever_was_sent(self):
        run = self.client.start_run()
        self.client.call_tool(run.id, "\ud800", {"😀": 0.1, "\uffff": 10**30, "\x00\x7f\u2028": True})
        path = self.folder / "new" / "run.json"
        self.assertRaisesRegex(ProtocolError, "had not ended", self.client.export, run.id, path)
        self.client.abort(run.id)

        exported = self.client.export(run.id, path)
        self.assertEqual((json.loads(path.read_text()), path.stat().st_mode & 0o777), (exported, 0o600))
        self.assertEqual(canonical_trace_sha256(exported), exported["integrity"]["sealed_sha256"])
        (self.folder / "link").symlink_to(path)
        self.assertRaisesRegex(ConfigurationError, "symbolic link", self.client.export, run.id, self.folder / "link")

    def test_notices_any_change_to_evidence(self):
        intact = self.client.evidence(self.ended_run())
        self.assertTrue(verify_evidence(intact))
        changes = {
            "an action": lambda evidence: evidence["trace"][1]["payload"]["request"].update(direction="west"),
            "a fraction": lambda evidence: evidence["trace"][1].update(sequence=2.0),
            "the verdict": lambda evidence: evidence["run"]["outcome"].update(passed=True),
            "a count made a boolean": lambda evidence: evidence["run"].update(action_count=True),
            "the model": lambda evidence: evidence["run"].update(agent_metadata={"model": "another"}),
            "the last entry": lambda evidence: evidence["trace"].pop(),
            "an entry's shape": lambda evidence: evidence["trace"].append(None),
            "the status": lambda evidence: evidence["integrity"].update(status="failed"),
            "everything": lambda evidence: evidence.clear(),
        }
        for name, change in changes.items():
            with self.subTest(name):
                changed = copy.deepcopy(intact)
                change(changed)
                self.assertIs(verify_evidence(changed), False)

    def test_writes_nothing_that_was_changed_on_the_way(self):
        run_id, path = self.ended_run(), self.folder / "changed.json"
        with stand_in(lambda request: (200, {}, self.forward(request).replace(b"east", b"west"))) as proxy:
            client = Client(proxy, self.key)
            self.assertRaisesRegex(ProtocolError, "does not hash", client.export, run_id, path)
            self.assertRaisesRegex(ProtocolError, "does not hash", client.evidence, run_id)
        self.assertFalse(path.exists())

    def test_acts_once_when_a_reply_is_lost(self):
        run, replies = self.client.start_run(), []

        def lose_the_first(request):
            replies.append(self.forward(request))
            return (200, {}, replies[-1]) if len(replies) > 1 else None

        with stand_in(lose_the_first) as proxy:
            Client(proxy, self.key).act(run.id, action="observe")
        self.assertEqual((len(replies), len(self.client.attach(run.id).history)), (2, 1))

    def test_has_the_labs_version(self):
        self.assertEqual(tavernbench.__version__, json.loads((ROOT / "package.json").read_text())["version"])
