"""The page's addresses. Each calls the library once."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from deepreap.app.form import describe_form
from deepreap.app.guard import Guard
from deepreap.app.messages import Answering, NewTargets, Opening, Undoing
from deepreap.app.pictures import View, as_jpeg
from deepreap.app.progress import progress
from deepreap.app.sitting import Sitting
from deepreap.app.study_run import StudyRun
from deepreap.cohort.store import StoreError
from deepreap.errors import UserError
from deepreap.labelling.export import export_answers

_STATIC = Path(__file__).parent / "static"
# The report brings its own styles and pictures, and may reach nothing else.
_REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"
)


def _grading(sitting: Sitting, default_grader: str | None) -> APIRouter:
    router, study = APIRouter(), sitting.study

    @router.get("/study")
    def describe() -> dict[str, Any]:
        study.follow_targets()
        form = describe_form(study.targets)
        return {"grader": default_grader, "has_targets": study.has_targets, "targets": form}

    @router.post("/targets")
    def declare(new: NewTargets) -> dict[str, Any]:
        study.declare([each.target() for each in new.targets])
        return describe()

    @router.post("/grader")
    def name_grader(sent: Opening) -> dict[str, str]:
        return {"grader": study.spelling_of(sent.grader)}

    @router.post("/open")
    def open_screen(sent: Opening) -> dict[str, Any]:
        return sitting.open(study.spelling_of(sent.grader), sent.screen)

    @router.post("/answer")
    def answer(sent: Answering) -> dict[str, Any]:
        given = sent.model_dump(exclude={"grader", "id"})
        return sitting.answer(study.spelling_of(sent.grader), row=sitting.row(sent.id), **given)

    @router.post("/undo")
    def undo(sent: Undoing) -> dict[str, Any]:
        return sitting.undo(study.spelling_of(sent.grader), sent.screen, sent.token)

    @router.get("/pictures/{picture_id}")
    def picture(picture_id: str, view: View = "colour", full: bool = False) -> Response:
        photograph = sitting.photograph(sitting.row(picture_id))
        return Response(as_jpeg(photograph, view, full), media_type="image/jpeg")

    return router


def _leading(sitting: Sitting, run: StudyRun) -> APIRouter:
    router, model = APIRouter(), sitting.model

    @router.get("/progress")
    def show_progress() -> dict[str, Any]:
        return progress(sitting)

    @router.get("/status")
    def status() -> dict[str, Any]:
        if sitting.study.follow_store():
            model.wake()
        learning = {
            name: getattr(model, name) for name in ("encoded", "wanted", "answers", "problem")
        }
        learning["held"] = len(model.pool.rows) if model.pool else 0
        return {"answers": sitting.study.store_rows, "model": learning, "run": run.status()}

    @router.post("/run")
    def run_study() -> dict[str, Any]:
        run.start()
        return status()

    @router.get("/report")
    def report() -> Response:
        if not run.report.is_file():
            raise UserError("There is no report yet. Run the study first.")
        return FileResponse(run.report, headers={"Content-Security-Policy": _REPORT_POLICY})

    @router.get("/gradings.{ending}")
    def export(ending: Literal["csv", "xlsx"]) -> Response:
        with TemporaryDirectory() as folder:
            export_answers(
                sitting.study.store.answers(), path := Path(folder, f"gradings.{ending}")
            )
            saving = {"Content-Disposition": f'attachment; filename="{path.name}"'}
            return Response(
                path.read_bytes(), headers=saving, media_type="application/octet-stream"
            )

    return router


def _as_sentence(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        message = error.errors()[0]["msg"].removeprefix("Value error, ")
        return JSONResponse({"error": message}, 422)
    return JSONResponse(
        {"error": str(error)}, 507 if isinstance(error, StoreError | OSError) else 400
    )


def make_app(sitting: Sitting, run: StudyRun, key: str, grader: str | None = None) -> ASGIApp:
    # FastAPI's own pages of documentation would load scripts from outside.
    app = FastAPI(openapi_url=None)
    for kind in (UserError, OSError, RequestValidationError):
        app.add_exception_handler(kind, _as_sentence)
    for router in (_grading(sitting, grader), _leading(sitting, run)):
        app.include_router(router, prefix=f"/{key}")
    app.mount(f"/{key}", StaticFiles(directory=_STATIC, html=True))
    return Guard(app, key)
