// A verdict, a report and an error, with nothing but the JDK. Run it with: java Client.java [URL]

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

public class Client {
    static final HttpClient HTTP = HttpClient.newHttpClient();

    static void post(String url, String accept, String body) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .header("Content-Type", "application/json")
                .header("Accept", accept)
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        System.out.println(response.statusCode() + " " + response.body().lines().findFirst().orElse(""));
    }

    public static void main(String[] arguments) throws Exception {
        String service = arguments.length > 0 ? arguments[0] : "http://127.0.0.1:8000";
        post(service + "/v1/verdicts", "application/json", """
                {"metric_spec": {"name": "val_loss", "direction": "lower_is_better"},
                 "baseline":  [{"seed": 1, "metrics": {"val_loss": 3.31}}, {"seed": 2, "metrics": {"val_loss": 3.28}},
                               {"seed": 3, "metrics": {"val_loss": 3.35}}],
                 "candidate": [{"seed": 1, "metrics": {"val_loss": 3.19}}, {"seed": 2, "metrics": {"val_loss": 3.18}},
                               {"seed": 3, "metrics": {"val_loss": 3.21}}]}""");
        post(service + "/v1/comparisons", "text/markdown", """
                {"baseline":  {"name": "old", "scores": [1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 1]},
                 "candidate": {"name": "new", "scores": [1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1]}}""");
        post(service + "/v1/comparisons", "application/json", """
                {"baseline": {"scores": [1, 0, 1]}, "candidate": {"scores": [1, 0]}}""");
    }
}
