//! What a request asks for.

use crate::api::Method;

pub(super) const SERVICE: &str = "treegame.v1.TreeGameService";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    Unary(Unary),
    BatchAnalyze,
    HealthCheck,
    HealthList,
    HealthWatch,
    Reflection(ReflectionVersion),
    Page,
    Preflight,
    Unknown,
}

/// The calls that Connect offers too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unary {
    One(Method),
    AnalyzeMany,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ReflectionVersion {
    V1,
    V1Alpha,
}

impl Route {
    /// The RPC at a path.
    pub(super) fn at(path: &str) -> Option<Self> {
        const HEALTH: &str = "grpc.health.v1.Health";
        Some(match path.strip_prefix('/')?.split_once('/')? {
            (SERVICE, "Respond") => Self::Unary(Unary::One(Method::Respond)),
            (SERVICE, "Open") => Self::Unary(Unary::One(Method::Open)),
            (SERVICE, "Evaluate") => Self::Unary(Unary::One(Method::Evaluate)),
            (SERVICE, "Review") => Self::Unary(Unary::One(Method::Review)),
            (SERVICE, "ParseTree") => Self::Unary(Unary::One(Method::ParseTree)),
            (SERVICE, "AnalyzeMany") => Self::Unary(Unary::AnalyzeMany),
            (SERVICE, "BatchAnalyze") => Self::BatchAnalyze,
            (HEALTH, "Check") => Self::HealthCheck,
            (HEALTH, "List") => Self::HealthList,
            (HEALTH, "Watch") => Self::HealthWatch,
            ("grpc.reflection.v1.ServerReflection", "ServerReflectionInfo") => {
                Self::Reflection(ReflectionVersion::V1)
            }
            ("grpc.reflection.v1alpha.ServerReflection", "ServerReflectionInfo") => {
                Self::Reflection(ReflectionVersion::V1Alpha)
            }
            _ => return None,
        })
    }

    /// Its name in logs and metrics. No caller can add to these.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Unary(Unary::One(Method::Respond)) => "Respond",
            Self::Unary(Unary::One(Method::Open)) => "Open",
            Self::Unary(Unary::One(Method::Evaluate)) => "Evaluate",
            Self::Unary(Unary::One(Method::Review)) => "Review",
            Self::Unary(Unary::One(Method::ParseTree)) => "ParseTree",
            Self::Unary(Unary::AnalyzeMany) => "AnalyzeMany",
            Self::BatchAnalyze => "BatchAnalyze",
            Self::HealthCheck => "Health.Check",
            Self::HealthList => "Health.List",
            Self::HealthWatch => "Health.Watch",
            Self::Reflection(_) => "Reflection",
            Self::Page => "page",
            Self::Preflight => "preflight",
            Self::Unknown => "unknown",
        }
    }

    pub(super) fn is_analysis(self) -> bool {
        matches!(self, Self::Unary(_) | Self::BatchAnalyze)
    }

    pub(super) fn is_health(self) -> bool {
        matches!(self, Self::HealthCheck | Self::HealthList | Self::HealthWatch)
    }
}
