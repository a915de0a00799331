import zero::environment::sample_environment;
import zero::view::view_ray;

fn fragment(in: ScreenData) -> vec4f {
    return vec4f(sample_environment(environment, environment_sampler, view_ray(in.uv), 0.0), 1.0);
}
