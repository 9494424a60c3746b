from standwatch.engines.engine import LoadEngine
from standwatch.pipelines.runner import MakeStage
from standwatch.risk.rules.distraction import DistractionSettings


def object_stage(settings: DistractionSettings, load: LoadEngine) -> MakeStage:
    raise NotImplementedError
