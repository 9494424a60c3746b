from standwatch.engines.engine import LoadEngine
from standwatch.pipelines.runner import MakeStage
from standwatch.risk.rules.fatigue import FatigueSettings


def face_stage(settings: FatigueSettings, load: LoadEngine) -> MakeStage:
    raise NotImplementedError
