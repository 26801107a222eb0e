import { useEffect } from "preact/hooks";
import { token } from "../api/client";
import { HeadContext, needsToken, useFollowedHead, useHead } from "../api/head";
import { useStore } from "../lib/store";
import { parseMoment } from "../lib/time";
import { adjust, placeOf, poolIn, useView } from "../lib/view";
import { ClusterPage } from "../pages/ClusterPage";
import { FleetPage } from "../pages/FleetPage";
import { PoolPage } from "../pages/PoolPage";
import { SearchPage } from "../pages/SearchPage";
import { Failure } from "../ui/Loaded";
import { Header } from "./Header";
import { SignIn } from "./SignIn";

/** Another token starts afresh, so that nothing stays on the page which it may not see. */
export function App() {
  return <Session key={useStore(token)} />;
}

function Session() {
  const { head, problem } = useFollowedHead();
  if (problem && needsToken(problem)) return <SignIn refusal={problem} />;
  return (
    <>
      <Header head={head} isOffline={Boolean(problem)} />
      {head ? (
        <HeadContext.Provider value={head}>
          <Page />
        </HeadContext.Provider>
      ) : (
        <main class="page">{problem && <Failure detail={problem.message} />}</main>
      )}
    </>
  );
}

function Page() {
  const view = useView();
  const { pool, cluster, q, at } = view;
  const clock = useHead().at;
  // A cursor that was written by hand, such as -2h, becomes the moment that it means now.
  useEffect(() => {
    if (!at || at.endsWith("Z")) return;
    const moment = parseMoment(at, clock);
    if (moment || at === "now") adjust({ at: moment });
  }, [at, clock]);
  useEffect(() => {
    document.title = `${q ?? pool ?? cluster ?? "Fleet"} · poolbook`;
  }, [pool, cluster, q]);
  if (q) return <SearchPage text={q} />;
  const ref = poolIn(view);
  if (ref) return <PoolPage key={placeOf(view)} pool={ref} />;
  if (cluster) return <ClusterPage key={cluster} cluster={cluster} />;
  return <FleetPage />;
}
