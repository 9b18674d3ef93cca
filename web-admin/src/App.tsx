import { Redirect, Route, Router, Switch } from "wouter";
import { AccountArea } from "./account/AccountArea";
import { api } from "./api/client";
import { QueryScope } from "./api/QueryScope";
import { signedIn } from "./api/session";
import { basePath } from "./lib/location";
import { useStore } from "./lib/store";
import { LazyOperatorArea } from "./operator/LazyOperatorArea";
import { LinkPage } from "./people/LinkPage";
import { MeContext } from "./people/me";
import { Profile } from "./people/Profile";
import { SignIn } from "./people/SignIn";
import { SignOnPage } from "./people/SignOn";
import { Loaded } from "./ui/states";
import { Toast } from "./ui/Toast";

export function App() {
  const isSignedIn = useStore(signedIn);
  return (
    <Router base={basePath}>
      <Switch>
        <Route path="/link">
          <QueryScope key="link">
            <LinkPage />
          </QueryScope>
        </Route>
        <Route path="/sso/:account?">
          {({ account }) => (
            <QueryScope key="sso">
              <SignOnPage account={account} />
            </QueryScope>
          )}
        </Route>
        <Route>
          <QueryScope key={String(isSignedIn)}>{isSignedIn ? <Areas /> : <SignIn />}</QueryScope>
        </Route>
      </Switch>
      <Toast />
    </Router>
  );
}

function Areas() {
  return (
    <Loaded query={api.useQuery("get", "/v1/me")}>
      {(me) => {
        const account = me.accounts.find((account) => !account.deleted_at);
        const home = me.operator ? "/operator" : account ? `/accounts/${account.id}` : "/profile";
        return (
          <MeContext value={me}>
            <Switch>
              <Route path="/accounts/:id" nest>
                {({ id }) => (
                  <QueryScope key={id}>
                    <AccountArea />
                  </QueryScope>
                )}
              </Route>
              {me.operator && <Route path="/operator" nest component={LazyOperatorArea} />}
              <Route path="/profile" component={Profile} />
              <Redirect to={home} replace />
            </Switch>
          </MeContext>
        );
      }}
    </Loaded>
  );
}
