//! What a request asks for.

use http::{HeaderMap, Method, Request, header};

use super::peer::Role;

pub(crate) const SERVICE: &str = "treegame.v1.TreeGameService";

/// The schema's RPCs, and whether each takes a stream.
const RPCS: &[(&str, bool)] = &include!(concat!(env!("OUT_DIR"), "/served/rpcs.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    /// One of the game's RPCs, by name.
    Unary(&'static str),
    Stream(&'static str),
    HealthCheck,
    HealthList,
    HealthWatch,
    Reflection,
    AlphaReflection,
    Page,
    Preflight,
    Unknown,
}

impl Route {
    pub(crate) fn of<B>(request: &Request<B>, is_grpc: bool, role: Role) -> Self {
        let is_offered = |rpc: &Self| !rpc.is_analysis() || role != Role::Admin;
        match (Self::at(request.uri().path()).filter(is_offered), request.method()) {
            (_, &Method::OPTIONS) if !is_grpc => Self::Preflight,
            (Some(rpc), _) => rpc,
            (None, &Method::GET | &Method::HEAD) if !is_grpc => Self::Page,
            (None, _) => Self::Unknown,
        }
    }

    fn at(path: &str) -> Option<Self> {
        const HEALTH: &str = "grpc.health.v1.Health";
        const INFO: &str = "ServerReflectionInfo";
        Some(match path.strip_prefix('/')?.split_once('/')? {
            (SERVICE, method) => {
                let &(name, takes_stream) = RPCS.iter().find(|(name, _)| *name == method)?;
                if takes_stream { Self::Stream(name) } else { Self::Unary(name) }
            }
            (HEALTH, "Check") => Self::HealthCheck,
            (HEALTH, "List") => Self::HealthList,
            (HEALTH, "Watch") => Self::HealthWatch,
            ("grpc.reflection.v1.ServerReflection", INFO) => Self::Reflection,
            ("grpc.reflection.v1alpha.ServerReflection", INFO) => Self::AlphaReflection,
            _ => return None,
        })
    }

    /// Its name in logs and metrics. No caller can add to these.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Unary(name) | Self::Stream(name) => name,
            Self::HealthCheck => "Health.Check",
            Self::HealthList => "Health.List",
            Self::HealthWatch => "Health.Watch",
            Self::Reflection | Self::AlphaReflection => "Reflection",
            Self::Page => "page",
            Self::Preflight => "preflight",
            Self::Unknown => "unknown",
        }
    }

    pub(crate) fn is_analysis(self) -> bool {
        matches!(self, Self::Unary(_) | Self::Stream(_))
    }
}

/// The content type without its parameters.
pub(crate) fn media_type(headers: &HeaderMap) -> &str {
    let value = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    value.and_then(|value| value.split(';').next()).unwrap_or_default().trim()
}
