package locksim;

import java.time.Duration;
import java.util.List;
import locksim.Library.Settings;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The connection factory that Spring Boot makes from spring.data.redis.*: Lettuce, unpooled. */
final class Connections {
  private Connections() {}

  static RedisConnectionFactory open(Settings settings) {
    if (!List.of("single", "replicated").contains(settings.topology())) {
      throw new IllegalArgumentException("no topology " + settings.topology());
    }
    String[] address = settings.redis().get(0).split(":");
    var server = new RedisStandaloneConfiguration(address[0], Integer.parseInt(address[1]));
    server.setPassword(settings.password());
    var client =
        LettuceClientConfiguration.builder()
            .commandTimeout(Duration.ofMillis(settings.timeoutMs()))
            .build();
    var factory = new LettuceConnectionFactory(server, client);
    factory.setEagerInitialization(true);
    factory.afterPropertiesSet();
    return factory;
  }
}
