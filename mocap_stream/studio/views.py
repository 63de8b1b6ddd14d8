"""What the page is told of the service. This runs on the live loop, so it only gathers."""

from mocap_stream.frames import NO_MARKERS
from mocap_stream.pipeline import Performer, Pipeline, Result, Step
from mocap_stream.service.service import Service
from mocap_stream.studio.lessons import Lessons
from mocap_stream.studio.messages import Figure, PerformerView, PoseView, Setup, Snapshot
from mocap_stream.teaching.live.messages import Notes


def setup_of(pipeline: Pipeline, notes: Notes, *, can_teach: bool) -> Setup:
    model, settings = pipeline.model, pipeline.settings
    scene = set(map(model.find, settings.scenes[pipeline.scene])) if pipeline.scene else None
    pinned = {model.find(name) for name, own in settings.poses.items() if own.sensitivity}
    poses = [
        PoseView(
            pose.label,
            rules.pose.slug,
            rules.pose.index,
            stored_index=pose.index,
            sensitivity=rules.pose.sensitivity if pose in pinned else pose.sensitivity,
            sensitivity_is_pinned=pose in pinned,
            cooldown=rules.cooldown,
            in_scene=scene is None or pose in scene,
        )
        for pose, rules in zip(model.poses, pipeline.rules, strict=True)
    ]
    return Setup(
        poses,
        notes.portraits,
        scenes=list(settings.scenes),
        scene=pipeline.scene,
        performers=settings.performers,
        can_teach=can_teach,
        advice=notes.advice,
        undoes=notes.undoes,
        unsaved=notes.unsaved,
    )


def snapshot_of(
    service: Service, step: Step | None, lessons: Lessons, health: dict[str, object]
) -> Snapshot:
    pipeline = service.pipeline
    performers = [
        _performer(performer, step.results[row] if step else None, pipeline)
        for row, performer in enumerate(pipeline.performers)
    ]
    return Snapshot(
        markers=step.frame.markers if step else NO_MARKERS,
        mask=step.frame.mask if step else None,
        figure=_figure(service) if step else None,
        performers=performers,
        muted=service.muted,
        lesson=lessons.view(),
        outcome=lessons.outcome,
        health=health,
    )


def _performer(performer: Performer, result: Result | None, pipeline: Pipeline) -> PerformerView:
    seen, holds = result.pose.index if result else 0, performer.holds
    return PerformerView(
        performer.present,
        result.body.frame.markers if result else NO_MARKERS,
        seen,
        held=holds.held.index,
        cooldown_left=holds.cooldown_left(pipeline.live[seen]) if seen in pipeline.live else 0.0,
        matches={pose.index: match for pose, match in performer.matches.items()},
        counts=holds.counts,
    )


def _figure(service: Service) -> Figure | None:
    if service.figure is None:
        return None
    from mocap_stream.silhouettes.skeleton import BONES

    return Figure(service.figure.joints, list(BONES))
