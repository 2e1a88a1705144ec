//! The game's RPCs. tonic hands each its messages undecoded, and `answer` has `api` answer them.

use tonic::{Request, Response, Status, Streaming};

use self::tree_game_service_server::TreeGameService;
pub(super) use self::tree_game_service_server::TreeGameServiceServer;
use super::{
    answer::{self, Answers, Batch},
    codec::Encoded,
    layers::unary,
};
use crate::{api::Method, v1::*};

include!(concat!(env!("OUT_DIR"), "/served/treegame.v1.TreeGameService.rs"));

type Question<T> = Request<Encoded<T>>;
type Answer<T> = Result<Response<Encoded<T>>, Status>;

pub(super) struct TreeGame;

#[tonic::async_trait]
impl TreeGameService for TreeGame {
    async fn respond(&self, request: Question<RespondRequest>) -> Answer<RespondResponse> {
        unary(request, |it| answer::one(Method::Respond, it)).await
    }

    async fn open(&self, request: Question<OpenRequest>) -> Answer<OpenResponse> {
        unary(request, |it| answer::one(Method::Open, it)).await
    }

    async fn evaluate(&self, request: Question<EvaluateRequest>) -> Answer<EvaluateResponse> {
        unary(request, |it| answer::one(Method::Evaluate, it)).await
    }

    async fn review(&self, request: Question<ReviewRequest>) -> Answer<ReviewResponse> {
        unary(request, |it| answer::one(Method::Review, it)).await
    }

    async fn parse_tree(&self, request: Question<ParseTreeRequest>) -> Answer<ParseTreeResponse> {
        unary(request, |it| answer::one(Method::ParseTree, it)).await
    }

    async fn analyze_many(
        &self,
        request: Question<AnalyzeManyRequest>,
    ) -> Answer<AnalyzeManyResponse> {
        unary(request, answer::many).await
    }

    type BatchAnalyzeStream = Answers<BatchAnalyzeResponse>;

    async fn batch_analyze(
        &self,
        request: Request<Streaming<Encoded<BatchAnalyzeRequest>>>,
    ) -> Result<Response<Self::BatchAnalyzeStream>, Status> {
        Ok(answer::stream(request, |items, outbox| Batch::new(items, outbox).run()))
    }
}
