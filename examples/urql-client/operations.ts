// gql.tada infers the type of each operation's variables and result from its text and from schema.graphql.
// `npm run check:client` writes the types that it needs for that.
import { initGraphQLTada } from 'gql.tada';
import type { introspection } from './dist/graphql-env.d.ts';

const graphql = initGraphQLTada<{
  introspection: introspection;
  scalars: { ByteCount: number; DateTime: string; JSON: unknown; Upload: File };
}>();

export const SignIn = graphql(`
  mutation SignIn($username: String!, $password: String!) {
    signIn(username: $username, password: $password) {
      token
    }
  }
`);

export const UploadDataset = graphql(`
  mutation UploadDataset($file: Upload!) {
    uploadDataset(file: $file) {
      id
    }
  }
`);

export const ImportRecipe = graphql(`
  mutation ImportRecipe($text: String!) {
    importRecipe(text: $text) {
      id
    }
  }
`);

export const SubmitJob = graphql(`
  mutation SubmitJob($input: JobInput!) {
    submitJob(input: $input) {
      id
    }
  }
`);

export const JobProgress = graphql(`
  subscription JobProgress($id: ID!) {
    jobProgress(id: $id) {
      status
      progress
      error
      report {
        status
        score
        cleanRows
        rejectedRows
      }
      download(kind: CLEAN, format: CSV) {
        url
      }
    }
  }
`);
