"""schemathesis sends each operation requests that it makes from the OpenAPI description."""

import subprocess
import sys

from tests.stack.web.exams import Exam, hedges

EXCLUDED = "delete_exam|revoke_token|(delete|cancel|retry)_job|create_demo|start_flower"
"""They would take away what the rest, or other tests, work on; or they take no input."""
CONFIG = """
[parameters]
"path.exam" = "{exam}"
"path.question" = 0
"path.number" = 0
"""


def test_no_request_makes_the_server_fail(site, admin, tmp_path):
    exam = Exam(admin, hedges(5))
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(exam=exam.name))
    token = site.secret("tester", "token", "admin")
    line = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/openapi.json"]
    line += ["--header", f"Authorization: Bearer {token}", "--phases", "fuzzing"]
    line += ["--checks", "not_a_server_error,response_schema_conformance"]
    line += ["--max-examples", "8", "--seed", "0", "--generation-database", "none"]
    line += ["--suppress-health-check", "all", "--request-timeout", "120"]
    line += ["--exclude-operation-id-regex", EXCLUDED]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr
